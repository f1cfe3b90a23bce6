package dev.kgres.core.resource;

import java.util.Optional;
import java.util.regex.Pattern;

/** The name of an extended resource, such as {@code nvidia.com/gpu}. */
public record ResourceName(String value) implements Comparable<ResourceName> {
    /** Quotas name a resource with this before it, and the whole must still be a qualified name. */
    private static final String QUOTA_PREFIX = "requests.";

    private static final int MAX_DOMAIN = 253 - QUOTA_PREFIX.length();
    private static final int MAX_NAME = 63;
    private static final Pattern DOMAIN =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?");

    /** Why the kubelet would refuse this name, as a clause; empty if it would accept it. */
    public Optional<String> problem() {
        int slash = value.indexOf('/');
        if (slash < 0) {
            return Optional.of("it has no domain, as in example.org/gpu");
        }
        String domain = value.substring(0, slash);
        String name = value.substring(slash + 1);
        if (domain.length() > MAX_DOMAIN || !DOMAIN.matcher(domain).matches()) {
            return Optional.of("the part before the slash is not a DNS name in lower case");
        }
        if (domain.endsWith("kubernetes.io") || domain.startsWith(QUOTA_PREFIX)) {
            return Optional.of("Kubernetes reserves that domain");
        }
        if (name.length() > MAX_NAME) {
            return Optional.of("the part after the slash is longer than " + MAX_NAME + " characters");
        }
        if (!NAME.matcher(name).matches()) {
            return Optional.of("the part after the slash must be letters and digits, with only - _ . between them");
        }
        return Optional.empty();
    }

    @Override
    public int compareTo(ResourceName other) {
        return value.compareTo(other.value);
    }

    @Override
    public String toString() {
        return value;
    }
}
