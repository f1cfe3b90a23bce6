package dev.kgres.core.resource;

import dev.kgres.core.conf.GresNames;
import dev.kgres.core.device.Device;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Vendor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives each GRES its resource name: the one that {@code resourceNames} asks for, else the default. */
final class Naming {
    private static final Pattern BETWEEN_TOKENS = Pattern.compile("[-_\\s]+");

    /** The most specific first. */
    private final List<Rule> rules;

    private final List<Subject> subjects;

    /**
     * What a key of {@code resourceNames} is matched against.
     *
     * @param device null for a GRES that is only counted; for shard and mps, their GPU
     */
    record Subject(
            String gresName,
            @Nullable String type,
            @Nullable Device device) {

        static Subject whole(Device device) {
            return new Subject(device.name(), device.type(), device);
        }
    }

    /** @param configured whether its type is some record's, which keeps it from matching models as well */
    private record Rule(
            String key, String gresName, @Nullable String type, boolean configured, ResourceName name) {

        boolean matches(Subject subject) {
            if (!gresName.equalsIgnoreCase(subject.gresName())) {
                return false;
            }
            if (type == null || configured) {
                return type == null || type.equalsIgnoreCase(subject.type());
            }
            return subject.device() != null && isModelOf(tokens(type), subject.device());
        }

        int specificity() {
            if (type == null) {
                return 0;
            }
            return configured ? Integer.MAX_VALUE : type.length();
        }
    }

    Naming(Map<String, String> resourceNames, List<Subject> subjects) {
        this.subjects = subjects;
        this.rules = new TreeMap<>(resourceNames)
                .entrySet().stream()
                        .map(entry -> rule(entry.getKey(), entry.getValue(), subjects))
                        .sorted(Comparator.comparingInt(Rule::specificity).reversed())
                        .toList();
    }

    private static Rule rule(String key, String resourceName, List<Subject> subjects) {
        String[] parts = key.split(":", 2);
        String gresName = parts[0].strip();
        String type = parts.length == 2 ? parts[1].strip() : null;
        boolean configured = type != null
                && subjects.stream()
                        .anyMatch(subject ->
                                gresName.equalsIgnoreCase(subject.gresName()) && type.equalsIgnoreCase(subject.type()));
        return new Rule(key, gresName, type, configured, new ResourceName(resourceName));
    }

    /** A MIG instance is matched only with its profile, so that a model's name means the whole GPUs of that model. */
    private static boolean isModelOf(List<String> wanted, Device device) {
        Gpu gpu = device.gpu();
        if (gpu == null || wanted.isEmpty()) {
            return false;
        }
        List<String> model = wanted;
        if (device.mig() != null) {
            List<String> profile = tokens(device.mig().profile());
            int start = wanted.size() - profile.size();
            if (start < 0 || !wanted.subList(start, wanted.size()).equals(profile)) {
                return false;
            }
            model = wanted.subList(0, start);
        }
        return Collections.indexOfSubList(tokens(gpu.model()), model) >= 0;
    }

    /** A profile such as 1g.10gb+me may be spelt as in its resource's name, with a dot. */
    private static List<String> tokens(String text) {
        return BETWEEN_TOKENS
                .splitAsStream(text.toLowerCase(Locale.ROOT).replace('+', '.'))
                .filter(token -> !token.isEmpty())
                .toList();
    }

    ResourceName nameOf(Subject subject) {
        Optional<Rule> rule =
                rules.stream().filter(candidate -> candidate.matches(subject)).findFirst();
        if (rule.isPresent()) {
            return rule.get().name();
        }
        Device device = subject.device();
        if (device != null && subject.gresName().equals(GresNames.GPU)) {
            return new ResourceName(vendorsName(device));
        }
        if (device != null && subject.gresName().equals(GresNames.SHARD)) {
            return new ResourceName(nameOf(Subject.whole(device)) + ".shared");
        }
        return new ResourceName("kgres.dev/" + subject.gresName());
    }

    /** The name that the vendor's own plugin uses, so that workloads need no change. */
    private static String vendorsName(Device device) {
        if (device.mig() != null) {
            return "nvidia.com/mig-" + device.mig().profile().replace('+', '.');
        }
        if (device.vendor() == Vendor.INTEL) {
            String driver = device.gpu() == null ? null : device.gpu().facts().kernelDriver();
            return "gpu.intel.com/" + (driver == null ? "i915" : driver);
        }
        return device.vendor() == Vendor.AMD ? "amd.com/gpu" : "nvidia.com/gpu";
    }

    List<Finding> unmatchedKeys() {
        List<Finding> findings = new ArrayList<>();
        for (Rule rule : rules) {
            if (subjects.stream().noneMatch(rule::matches)) {
                List<String> present = subjects.stream()
                        .map(subject -> subject.gresName() + (subject.type() == null ? "" : ":" + subject.type()))
                        .distinct()
                        .toList();
                findings.add(ResourceCode.RESOURCE_KEY_UNMATCHED.finding(
                        "resourceNames has the key \"%s\", which matches nothing here. The node has %s."
                                .formatted(rule.key(), present.isEmpty() ? "no GRES" : String.join(", ", present)),
                        "Use name or name:type, with a configured type, whole words of a model, or a MIG profile."));
            }
        }
        return findings;
    }
}
