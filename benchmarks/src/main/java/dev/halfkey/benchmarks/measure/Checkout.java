package dev.halfkey.benchmarks.measure;

import java.nio.file.Path;

/** The checkout that {@code bin/bench} runs from. */
public final class Checkout {
    private Checkout() {}

    /** Returns a file of the checkout, which is the current folder unless the launcher says otherwise. */
    public static Path file(String name) {
        return Path.of(System.getProperty("halfkey.root", "")).resolve(name).toAbsolutePath();
    }
}
