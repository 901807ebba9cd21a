package dev.halfkey.internal.scheme.frost;

import static dev.halfkey.internal.scheme.frost.Ciphersuite.GROUP;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.PointTable;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.internal.sharing.Lagrange;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.bouncycastle.util.Arrays;

/** The public values of one signature, which every signer and the coordinator work out for themselves. */
final class Signing {
    private final List<Integer> signers;
    private final List<Commitments> commitments;
    private final ByteString bindingPrefix;
    private final List<Scalar> bindingFactors = new ArrayList<>();
    private final Point groupCommitment;
    private final Scalar challenge;
    private final Lagrange lagrange;

    Signing(Point publicKey, ByteString message, SortedMap<Integer, Commitments> list) throws Abort {
        signers = List.copyOf(list.keySet());
        commitments = List.copyOf(list.values());
        lagrange = Lagrange.atZero(GROUP, signers);

        // RFC 9591, sections 4.3 and 4.4: rho_j = H1(Q | H4(msg) | H5(list) | j)
        List<ByteString> encodedList = new ArrayList<>();
        list.forEach((signer, pair) -> encodedList.add(identifier(signer).concat(pair.encoded())));
        bindingPrefix = ByteString.copyFrom(publicKey.encode())
                .concat(Ciphersuite.h4(message))
                .concat(Ciphersuite.h5(ByteString.copyFrom(encodedList)));
        signers.forEach(signer -> bindingFactors.add(Ciphersuite.h1(bindingFactorInput(signer))));

        // Section 4.5: R = sum of D_j + rho_j E_j
        Point sum = GROUP.sumOfProductsVartime(
                bindingFactors, commitments.stream().map(Commitments::binding).toList());
        for (Commitments pair : commitments) {
            sum = sum.add(pair.hiding());
        }
        groupCommitment = Decode.nonIdentity(sum).normalized();

        // Section 4.6: c = H2(R | Q | msg)
        challenge = Ciphersuite.h2(groupCommitment.encode(), publicKey.encode(), message);
    }

    ByteString bindingFactorInput(int signer) {
        return bindingPrefix.concat(identifier(signer));
    }

    Scalar bindingFactor(int signer) {
        return bindingFactors.get(signers.indexOf(signer));
    }

    /** Section 5.2, sign: z_i = d_i + e_i rho_i + lambda_i x_i c. */
    Scalar share(int signer, Scalar secret, Nonces nonces) {
        return nonces.hiding()
                .add(nonces.binding().multiply(bindingFactor(signer)))
                .add(weight(signer).multiply(secret));
    }

    /** Section 5.3, verify_signature_share: z_i G = D_i + rho_i E_i + c lambda_i X_i. */
    boolean verifiesShare(int signer, Point publicShare, Scalar z) {
        Commitments pair = commitments.get(signers.indexOf(signer));
        return GROUP.sumOfProductsVartime(
                        List.of(
                                z,
                                bindingFactor(signer).negate(),
                                weight(signer).negate()),
                        List.of(GROUP.generator(), pair.binding(), publicShare))
                .equals(pair.hiding());
    }

    /** Tells whether z G = R + c Q. */
    boolean verifies(PointTable publicKey, Scalar z) {
        return GROUP.generator().multiplyVartime(z).equals(groupCommitment.add(publicKey.multiplyVartime(challenge)));
    }

    /** Returns the signature in the form of RFC 8032. */
    byte[] encode(Scalar z) {
        return Arrays.concatenate(groupCommitment.encode(), Ciphersuite.serialize(z));
    }

    /** Returns c lambda_i. */
    private Scalar weight(int signer) {
        return challenge.multiply(lagrange.coefficient(signers.indexOf(signer)));
    }

    private static ByteString identifier(int party) {
        return ByteString.copyFrom(Ciphersuite.serialize(GROUP.scalar(Committee.identifier(party))));
    }
}
