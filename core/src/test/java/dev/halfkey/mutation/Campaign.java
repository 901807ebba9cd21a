package dev.halfkey.mutation;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests once to see which of them trip each check, and then those alone with that check disabled. */
public final class Campaign implements TestExecutionListener {
    private final Map<String, String> names = new HashMap<>();
    private final Map<String, Long> nanos = new HashMap<>();
    private final List<String> failures = new ArrayList<>();

    private Campaign() {}

    /**
     * Ends the JVM, with 0 if every place was reached and some test noticed when it was disabled.
     *
     * @param expected for each place that must be reached, how its name begins
     */
    public static void run(List<String> expected, String... packages) {
        Campaign campaign = new Campaign();
        if (!Stream.of(packages).allMatch(name -> campaign.passes(selectPackage(name)))) {
            System.out.println("These tests fail with every check enabled: " + campaign.failures);
            System.exit(1);
        }
        List<String> survivors = new ArrayList<>();
        for (String prefix : expected) {
            if (Switch.SITES.keySet().stream().noneMatch(site -> site.startsWith(prefix))) {
                survivors.add(prefix + " (no test reaches it)");
            }
        }
        for (String site : List.copyOf(Switch.SITES.keySet())) {
            Optional<String> killer = campaign.findKiller(site);
            killer.ifPresentOrElse(test -> System.out.println(site + ": " + test), () -> survivors.add(site));
        }
        survivors.forEach(site -> System.out.println("SURVIVED " + site));
        System.out.println(Switch.SITES.size() + " places disabled in turn; " + survivors.size() + " survived");
        System.exit(survivors.isEmpty() ? 0 : 1);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        Switch.runningTest = test.getUniqueId();
        names.putIfAbsent(
                test.getUniqueId(), test.getUniqueId().replaceAll(".*class(-template)?:[a-z0-9.]*|\\([^)]*\\)|]", ""));
        nanos.merge(test.getUniqueId(), -System.nanoTime(), Long::sum);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        nanos.merge(test.getUniqueId(), System.nanoTime(), Long::sum);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            failures.add(test.getUniqueId());
        }
    }

    /** A test counts only if it fails without the check and then passes with it, so that no stale state can kill. */
    private Optional<String> findKiller(String site) {
        Set<String> tests = Switch.SITES.get(site);
        for (String test :
                tests.stream().sorted(Comparator.comparing(nanos::get)).toList()) {
            Switch.disabledSite = site;
            boolean killed = !passes(selectUniqueId(test));
            Switch.disabledSite = "";
            if (killed && passes(selectUniqueId(test))) {
                return Optional.of(names.get(test).replaceAll("/\\[[a-z-]*:", " "));
            }
        }
        return Optional.empty();
    }

    private boolean passes(DiscoverySelector selector) {
        failures.clear();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(selector)
                                .filters(
                                        EngineFilter.includeEngines("junit-jupiter"),
                                        ClassNameFilter.excludeClassNamePatterns(".*\\.math\\..*", ".*LayersTest"))
                                .build(),
                        this);
        return failures.isEmpty();
    }
}
