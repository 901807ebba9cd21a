package dev.halfkey.integration;

import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what Halfkey's classes use and an application's libraries lack, also in code that no application here runs. */
final class Linkage {
    private static final Pattern LIBRARY =
            Pattern.compile("(org\\.(bouncycastle|flywaydb|postgresql|slf4j|sqlite)|io|com\\.zaxxer)\\..*");

    private Linkage() {}

    /** Returns the full names of the missing methods, constructors and fields. */
    static Set<String> missing(List<Path> jars) throws IOException {
        List<URL> all = new ArrayList<>();
        List<Location> ours = new ArrayList<>();
        for (Path jar : jars) {
            all.add(jar.toUri().toURL());
            if (jar.getFileName().toString().matches("halfkey-(core|common|client|cli|server)-.*")) {
                try (JarFile file = new JarFile(jar.toFile())) {
                    ours.add(Location.of(file));
                }
            }
        }
        Set<String> missing = new TreeSet<>();
        try (URLClassLoader loader =
                new URLClassLoader(all.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (JavaClass type : new ClassFileImporter().importLocations(ours)) {
                for (JavaAccess<?> access : type.getAccessesFromSelf()) {
                    AccessTarget target = access.getTarget();
                    if (LIBRARY.matcher(target.getOwner().getName()).matches() && !exists(target, loader)) {
                        missing.add(target.getFullName());
                    }
                }
            }
        }
        return missing;
    }

    private static boolean exists(AccessTarget target, ClassLoader loader) {
        try {
            Class<?> owner = Class.forName(target.getOwner().getName(), false, loader);
            if (!(target instanceof CodeUnitAccessTarget call)) {
                owner.getField(target.getName());
                return true;
            }
            List<String> parameters =
                    call.getRawParameterTypes().stream().map(JavaClass::getName).toList();
            Stream<? extends Executable> candidates = call.getName().equals("<init>")
                    ? Stream.of(owner.getDeclaredConstructors())
                    : methods(owner)
                            .filter(method -> method.getName().equals(call.getName())
                                    && method.getReturnType()
                                            .getName()
                                            .equals(call.getRawReturnType().getName()));
            return candidates.anyMatch(candidate -> Stream.of(candidate.getParameterTypes())
                    .map(Class::getName)
                    .toList()
                    .equals(parameters));
        } catch (ClassNotFoundException | NoSuchFieldException e) {
            return false;
        }
    }

    private static Stream<Method> methods(Class<?> owner) {
        return Stream.of(owner.getMethods(), owner.getDeclaredMethods(), Object.class.getMethods())
                .flatMap(Stream::of);
    }
}
