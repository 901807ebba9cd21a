package dev.halfkey.cli;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import javax.crypto.Cipher;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;

/**
 * Sets up the JDK's TLS on another core, while the main thread parses arguments and stretches the passphrase. It opens
 * no connection, and nothing that it makes is used.
 */
final class WarmUp extends Thread {
    private WarmUp() {
        super("halfkey-warm-up");
    }

    static void begin() {
        if (Runtime.getRuntime().availableProcessors() > 1) {
            WarmUp thread = new WarmUp();
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        try {
            Cipher.getInstance("AES/GCM/NoPadding");
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(new KeyManager[0], new TrustManager[0], null);
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(true);
            engine.setEnabledProtocols(new String[] {"TLSv1.3"});
            engine.wrap(
                    ByteBuffer.allocate(0),
                    ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
            CertificateFactory.getInstance("X.509");
            KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
            Signature signature = Signature.getInstance("Ed25519");
            signature.initSign(pair.getPrivate());
            signature.sign();
        } catch (GeneralSecurityException | SSLException e) {
            // The real connection will meet the same fault, and report it.
        }
    }
}
