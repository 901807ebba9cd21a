package dev.halfkey.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class CommandLayersTest {
    private static final JavaClasses COMMAND = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.halfkey.cli");

    @Test
    void command_usesOnlyThePublicApiOfTheClient() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.halfkey.client.internal..", "dev.halfkey.proto..", "dev.halfkey.server..")
                .check(COMMAND);
    }
}
