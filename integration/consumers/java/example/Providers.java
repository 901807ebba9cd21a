package example;

import java.security.Provider;
import java.security.Security;
import java.util.List;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.jsse.provider.BouncyCastleJsseProvider;

/** Puts the named providers ahead of the JDK's, runs a server and a client, and prints the order that is left. */
public final class Providers {
    private Providers() {}

    public static void main(String[] names) throws Exception {
        for (int i = 0; i < names.length; i++) {
            Security.insertProviderAt(
                    names[i].equals("BC") ? new BouncyCastleProvider() : new BouncyCastleJsseProvider(), i + 1);
        }
        Embedded.main(new String[0]);
        List<Provider> first = List.of(Security.getProviders()).subList(0, names.length);
        System.out.println(first.stream().map(Provider::getName).toList());
    }
}
