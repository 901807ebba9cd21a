package dev.halfkey.integration;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

/**
 * The applications in integration/consumers, built by Maven against the packaged libraries. Those go into a repository
 * under target, which Maven searches first. It only reads the user's own repository, for other people's libraries.
 */
final class Consumers {
    private static final Path MODULE = Build.CHECKOUT.resolve("integration");
    private static final Path REPOSITORY = MODULE.resolve("target/repository");
    private static final Path OURS = REPOSITORY.resolve("dev/halfkey");

    private final Path projects;

    private Consumers(Path projects) {
        this.projects = projects;
    }

    static Consumers build(Path projects) throws Exception {
        Path root = Build.CURRENT.root();
        String version = field(root, "version");
        stage(root, version);
        Path sources = MODULE.resolve("consumers");
        try (Stream<Path> files = Files.walk(sources)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                copy(file, projects.resolve(sources.relativize(file)));
            }
        }
        String users = System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository");
        new Folder(projects)
                .run(List.of(
                        Build.CHECKOUT.resolve("mvnw").toString(),
                        "--batch-mode",
                        "--quiet",
                        "-Dmaven.repo.local=" + REPOSITORY,
                        "-Dmaven.repo.local.tail=" + users,
                        "-Dhalfkey.version=" + version,
                        "compile"));
        return new Consumers(projects);
    }

    /** Returns the jars that Maven chose for a project. */
    List<Path> libraries(String project) throws IOException {
        String path = Files.readString(projects.resolve(project + "/target/classpath"));
        List<Path> jars =
                Stream.of(path.strip().split(File.pathSeparator)).map(Path::of).toList();
        for (Path jar : jars) {
            assertTrue(!jar.getFileName().toString().startsWith("halfkey-") || jar.startsWith(OURS), "Stale: " + jar);
        }
        return jars;
    }

    /** Returns a project's class path or module path. */
    String path(String project) throws IOException {
        StringBuilder path =
                new StringBuilder(projects.resolve(project + "/target/classes").toString());
        libraries(project).forEach(jar -> path.append(File.pathSeparator).append(jar));
        return path.toString();
    }

    private static void stage(Path module, String version) throws Exception {
        String artifact = field(module, "artifactId");
        String name = artifact + "-" + version;
        Path folder = OURS.resolve(artifact).resolve(version);
        copy(module.resolve("pom.xml"), folder.resolve(name + ".pom"));
        Path jar = module.resolve("target/" + name + ".jar");
        Files.deleteIfExists(folder.resolve(name + ".jar"));
        if (Files.exists(jar)) {
            copy(jar, folder.resolve(name + ".jar"));
        }
        for (String child : field(module, "modules").strip().split("\\s+")) {
            if (!child.isEmpty()) {
                stage(module.resolve(child), version);
            }
        }
    }

    private static String field(Path module, String name) throws XPathExpressionException {
        InputSource pom = new InputSource(module.resolve("pom.xml").toUri().toString());
        return XPathFactory.newDefaultInstance().newXPath().evaluate("/*/*[local-name()='" + name + "']", pom);
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
    }
}
