package dev.halfkey.client;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClientLayersTest {
    private static final JavaClasses CLIENT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.halfkey.client", "dev.halfkey.jca");

    /** These hold no state, and so serve the provider as well as the public classes. */
    private static final String[] ENCODINGS = {"dev.halfkey.client.internal.format", "dev.halfkey.client.internal.x509"
    };

    /** A layer may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "dev.halfkey.client.spi",
            "dev.halfkey.client.internal.net",
            "dev.halfkey.client.internal.store",
            "dev.halfkey.client.internal.servers",
            "dev.halfkey.client.internal.keys",
            "dev.halfkey.client.internal.signing",
            "dev.halfkey.client.internal.engine",
            "dev.halfkey.client",
            "dev.halfkey.jca");

    @Test
    void layers_pointOneWay() {
        for (int i = 0; i + 1 < LAYERS.size(); i++) {
            assertUsesNone(layers(i + 1, LAYERS.size()), LAYERS.get(i));
        }
        assertUsesNone(layers(0, LAYERS.size()), ENCODINGS);
        assertUsesNone(layers(1, 2), LAYERS.get(2));
        slices().matching("dev.halfkey.(**)").should().beFreeOfCycles().check(CLIENT);
    }

    @Test
    void provider_reachesAHomeThroughThePublicApi() {
        assertUsesNone(layers(1, LAYERS.indexOf("dev.halfkey.client")), "dev.halfkey.jca");
        assertUsesNone(new String[] {"dev.halfkey.proto.."}, "dev.halfkey.jca");
    }

    private static String[] layers(int from, int to) {
        return LAYERS.subList(from, to).toArray(String[]::new);
    }

    private static void assertUsesNone(String[] forbidden, String... packages) {
        noClasses()
                .that()
                .resideInAnyPackage(packages)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(CLIENT);
    }
}
