package dev.halfkey.e2e.recipes;

import dev.halfkey.client.SigningKey;
import dev.halfkey.jca.HalfkeyProvider;
import io.jsonwebtoken.Jwts;
import java.math.BigInteger;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Security;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECPoint;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.web3j.crypto.Credentials;
import org.web3j.crypto.ECDSASignature;
import org.web3j.crypto.ECKeyPair;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.TransactionEncoder;
import org.web3j.utils.Numeric;

/** The Java of docs/jca.md and docs/ethereum.md. */
final class Recipes {
    private Recipes() {}

    static String jwt(SigningKey key) {
        // snippet: jwt
        Security.addProvider(new HalfkeyProvider());
        PrivateKey privateKey = HalfkeyProvider.privateKey(key);
        String token = Jwts.builder()
                .subject("build-42")
                .expiration(Date.from(Instant.now().plusSeconds(300)))
                .signWith(privateKey)
                .compact();
        // end snippet
        return token;
    }

    static SSLContext tls(char[] passphrase, TrustManager[] trustManagers) throws Exception {
        // snippet: tls
        Security.addProvider(new HalfkeyProvider());
        KeyStore store = KeyStore.getInstance("Halfkey");
        store.load(null, passphrase);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, passphrase);
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(keys.getKeyManagers(), trustManagers, null);
        // end snippet
        return tls;
    }

    static String ethereum(SigningKey key, long chainId, BigInteger nonce, String to, BigInteger wei) {
        BigInteger tip = BigInteger.valueOf(1_000_000_000);
        BigInteger maxFee = tip.multiply(BigInteger.TEN);
        // snippet: ethereum
        SigningKey account = key.derive("m/0/7");
        ECPoint point = ((ECPublicKey) account.publicKey()).getW();
        BigInteger publicKey = point.getAffineX().shiftLeft(256).or(point.getAffineY());
        Credentials credentials = Credentials.create(new ECKeyPair(null, publicKey) {
            @Override
            public ECDSASignature sign(byte[] keccakHash) {
                byte[] raw = account.signDigest(keccakHash).raw();
                return new ECDSASignature(new BigInteger(1, raw, 0, 32), new BigInteger(1, raw, 32, 32));
            }
        });

        BigInteger gas = BigInteger.valueOf(21_000);
        RawTransaction payment = RawTransaction.createEtherTransaction(chainId, nonce, gas, to, wei, tip, maxFee);
        String signed = Numeric.toHexString(TransactionEncoder.signMessage(payment, credentials));
        // end snippet
        return signed;
    }
}
