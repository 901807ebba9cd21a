package dev.halfkey.client.internal.format;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** Names the forms of keys and signatures that are not read, and says what to do with each. */
final class OtherForms {
    private record Form(Pattern mark, String advice) {
        Form(String mark, String advice) {
            this(Pattern.compile(mark), advice);
        }
    }

    private static final List<Form> KEYS = List.of(
            new Form("^PuTTY-User-Key-File", "a PuTTY key. Convert it with 'puttygen KEY -O private-openssh -o FILE'."),
            new Form(
                    "^\\s*---- BEGIN SSH2 ",
                    "an SSH key in the form of RFC 4716. Convert it with 'ssh-keygen -i -f FILE'."),
            new Form(
                    "(?s)^\\s*-----BEGIN PGP (?!.*-----BEGIN )",
                    "OpenPGP data. 'gpg --export-ssh-key' converts a public key; for a private one, create a new key."),
            new Form(
                    "(?s)^\\s*-----BEGIN SSH SIGNATURE(?!.*-----BEGIN )",
                    "an SSH signature, where a key is needed. Check the file name."),
            new Form(
                    "^\\s*6P[RYfn][0-9A-Za-z]{55}\\s*$",
                    "a key encrypted under BIP-38. Have its wallet decrypt it to a WIF key."),
            // Some word has a letter that is no hex digit.
            new Form(
                    "^(?=[\\sa-f]*+[g-z])\\s*+(?:[a-z]{3,8}\\s++){11,23}[a-z]{3,8}\\s*+$",
                    "a recovery phrase, from which a wallet derives many keys. Have the wallet export one, or an"
                            + " xprv."));

    private static final List<Form> BINARY_KEYS = List.of(
            new Form(
                    "^(\\xfe\\xed\\xfe\\xed|\\xce\\xce\\xce\\xce)",
                    "a Java key store. Convert it with 'keytool -importkeystore -deststoretype PKCS12', and take the"
                            + " key out with 'openssl pkcs12 -in FILE'."),
            new Form(
                    "(?s)^(?=.*[^\\s!-~])(.{32,33}|.{48,49}|.{64,67})\\z",
                    "not text, and may be a key in raw bytes. Write it in hex with 'xxd -p FILE'."));

    private static final List<Form> SIGNATURES = List.of(
            new Form(
                    "-----BEGIN SSH SIGNATURE|^SSHSIG",
                    "an SSH signature, which also covers a namespace. Check it with 'ssh-keygen -Y verify'."),
            new Form("-----BEGIN PGP ", "an OpenPGP signature. Check it with 'gpg --verify'."),
            new Form("-----BEGIN (PKCS7|CMS)", "a CMS signature. Check it with 'openssl cms -verify'."),
            new Form(
                    "-----BEGIN [A-Z ]{0,20}(KEY|CERTIFICATE)",
                    "a key or certificate, where a signature is needed. Check the file name."),
            new Form("^untrusted comment:", "a signature of minisign or signify. Check it with that program."),
            new Form(
                    "^\\s*eyJ[\\w-]++\\.[\\w-]*+\\.",
                    "a JWS or JWT. Give what follows its last dot as the signature, and what precedes it as the"
                            + " message."));

    private OtherForms() {}

    /** Refuses a text that is a key in a form that is not read. */
    static void checkKey(String text) {
        check(KEYS, text);
    }

    /** The same, for a file in which no key was found. */
    static void checkBinaryKey(byte[] file) {
        check(BINARY_KEYS, new String(file, StandardCharsets.ISO_8859_1));
    }

    /** The same, for a text in which no signature was found. */
    static void checkSignature(String text) {
        check(SIGNATURES, text);
    }

    private static void check(List<Form> forms, String text) {
        for (Form form : forms) {
            if (form.mark().matcher(text).find()) {
                throw Refusals.bad("This is " + form.advice());
            }
        }
    }
}
