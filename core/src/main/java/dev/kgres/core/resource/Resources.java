package dev.kgres.core.resource;

import dev.kgres.core.conf.Gres;
import dev.kgres.core.conf.GresNames;
import dev.kgres.core.config.Offering;
import dev.kgres.core.device.Device;
import dev.kgres.core.device.Device.Shares;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.normalize.GresRecord;
import dev.kgres.core.resource.Naming.Subject;
import dev.kgres.core.resource.Resource.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a node offers, each list in the order of its names.
 *
 * @param served what the device plugin offers to the kubelet
 * @param counted what is set on the Node
 */
public record Resources(List<Resource> served, List<Counted> counted) {
    /** The kubelet reads a resource's whole list as one gRPC message, of at most this size. */
    private static final long MESSAGE_BYTES = 4 << 20;

    /** Some units that ask to be counted under a name. */
    private record Claim(Subject subject, long units, boolean noConsume) {

        boolean isServed() {
            return subject.device() != null && !noConsume;
        }

        Device device() {
            return Objects.requireNonNull(subject.device());
        }

        /** Claims can share a name only if they agree in this: one unit must mean one thing to a pod. */
        String nature() {
            Device device = subject.device();
            String vendor = device == null || device.vendor() == null ? "" : " (" + device.vendor() + ")";
            return subject.gresName() + vendor + (noConsume ? " with no_consume" : "");
        }
    }

    /** Puts each device that is not excluded into exactly one resource. One with an error is left out whole. */
    public static Resources of(
            List<Device> devices, List<GresRecord> records, Gres gres, Offering offering, Consumer<Finding> findings) {
        List<Claim> claims = claims(devices, records, gres, Sharing.choose(devices, offering, findings));
        Naming naming = new Naming(offering.resourceNames(), subjects(devices, claims));
        validate(offering).forEach(findings);
        naming.unmatchedKeys().forEach(findings);

        Map<ResourceName, List<Claim>> byName = new TreeMap<>();
        for (Claim claim : claims) {
            byName.computeIfAbsent(naming.nameOf(claim.subject()), name -> new ArrayList<>())
                    .add(claim);
        }
        List<Resource> served = new ArrayList<>();
        List<Counted> counted = new ArrayList<>();
        byName.forEach((name, named) -> {
            Optional<Finding> error = invalid(name).or(() -> clash(name, named)).or(() -> tooManyShares(name, named));
            if (error.isPresent()) {
                findings.accept(error.get());
            } else if (named.get(0).isServed()) {
                served.add(resource(name, named));
                mixedModels(name, named).ifPresent(findings);
            } else {
                counted.add(counted(name, named));
            }
        });
        return new Resources(List.copyOf(served), List.copyOf(counted));
    }

    /** What can be said of the names without a node's devices. */
    public static List<Finding> validate(Offering offering) {
        return offering.resourceNames().values().stream()
                .map(ResourceName::new)
                .sorted()
                .distinct()
                .flatMap(name -> invalid(name).stream())
                .toList();
    }

    private static List<Claim> claims(
            List<Device> devices, List<GresRecord> records, Gres gres, Map<String, Shares> sharesById) {
        List<Claim> claims = new ArrayList<>();
        for (Device device : devices) {
            if (!device.excluded()) {
                Shares shares = sharesById.get(device.id());
                Subject subject = new Subject(shares == null ? device.name() : shares.name(), device.type(), device);
                claims.add(new Claim(subject, shares == null ? 1 : shares.units(), isNoConsume(subject, gres)));
            }
        }
        // Slurm tops up a name that has too few files with a record that has none, which stands for no device.
        Set<String> withFiles = records.stream()
                .filter(record -> !record.files().isEmpty())
                .map(GresRecord::name)
                .collect(Collectors.toSet());
        for (GresRecord record : records) {
            if (!withFiles.contains(record.name()) && record.count() > 0 && !GresNames.isShared(record.name())) {
                Subject subject = new Subject(record.name(), record.type(), null);
                claims.add(new Claim(subject, record.count(), isNoConsume(subject, gres)));
            }
        }
        return claims;
    }

    /** Slurm keeps no_consume for a name, whichever of its types it was written on. */
    private static boolean isNoConsume(Subject subject, Gres gres) {
        return gres.entries().stream()
                .anyMatch(entry -> entry.noConsume() && entry.name().equalsIgnoreCase(subject.gresName()));
    }

    /** A key is no mistake just because its devices are excluded, or offered in another form. */
    private static List<Subject> subjects(List<Device> devices, List<Claim> claims) {
        List<Subject> subjects = new ArrayList<>();
        for (Device device : devices) {
            Stream.concat(Stream.of(device.name()), device.shares().stream().map(Shares::name))
                    .forEach(name -> subjects.add(new Subject(name, device.type(), device)));
        }
        claims.stream()
                .map(Claim::subject)
                .filter(subject -> subject.device() == null)
                .forEach(subjects::add);
        return subjects;
    }

    private static Optional<Finding> invalid(ResourceName name) {
        return name.problem()
                .map(problem -> ResourceCode.RESOURCE_NAME_INVALID.finding(
                        "\"%s\" cannot be a resource's name: %s.".formatted(name, problem),
                        "Give it a name like example.org/a100 in resourceNames."));
    }

    private static Optional<Finding> clash(ResourceName name, List<Claim> claims) {
        List<String> natures = distinct(claims, Claim::nature);
        if (natures.size() == 1) {
            return Optional.empty();
        }
        return Optional.of(ResourceCode.RESOURCE_NAME_CLASH.finding(
                "%s would hold unlike things: %s. It is not offered.".formatted(name, String.join(" and ", natures)),
                "Give each its own name in resourceNames."));
    }

    private static Optional<Finding> tooManyShares(ResourceName name, List<Claim> claims) {
        if (!claims.get(0).isServed()) {
            return Optional.empty();
        }
        long units = total(claims);
        long limit = MESSAGE_BYTES
                / claims.stream().mapToInt(Resources::bytesForOneId).max().orElseThrow();
        if (units <= limit) {
            return Optional.empty();
        }
        return Optional.of(ResourceCode.TOO_MANY_SHARES.finding(
                "%s would have %d shares, but a message to the kubelet holds only %d of their IDs. It is not offered."
                        .formatted(name, units, limit),
                "Lower the count of " + claims.get(0).subject().gresName() + "."));
    }

    /** The longest ID, the word "Unhealthy" and the NUMA nodes, each with its tag and length. */
    private static int bytesForOneId(Claim claim) {
        int id = DeviceIds.share(claim.device().id(), 0).length()
                + String.valueOf(claim.units() - 1).length()
                - 1;
        return 3 + (2 + id) + (2 + 9) + (2 + 5 * claim.device().numaNodes().size());
    }

    private static Optional<Finding> mixedModels(ResourceName name, List<Claim> claims) {
        List<String> models = distinct(claims, claim -> modelOf(claim.device()));
        if (models.size() < 2) {
            return Optional.empty();
        }
        return Optional.of(ResourceCode.MIXED_MODELS.finding(
                "%s holds %s, and a pod may get any of them.".formatted(name, String.join(", ", models)),
                "To let pods choose, give each a name in resourceNames."));
    }

    private static @Nullable String modelOf(Device device) {
        if (device.mig() != null) {
            return "MIG " + device.mig().profile();
        }
        return device.gpu() != null ? device.gpu().model() : null;
    }

    private static Resource resource(ResourceName name, List<Claim> claims) {
        Kind kind = Kind.of(claims.get(0).subject().gresName());
        return new Resource(
                name,
                kind,
                claims.stream()
                        .map(claim -> new Offer(claim.device(), kind == Kind.WHOLE ? 0 : (int) claim.units()))
                        .toList());
    }

    private static Counted counted(ResourceName name, List<Claim> claims) {
        Claim first = claims.get(0);
        List<String> types = distinct(claims, claim -> claim.subject().type());
        return new Counted(
                name,
                first.subject().gresName(),
                types.size() == 1 ? types.get(0) : null,
                total(claims),
                first.noConsume());
    }

    /** Stops at the largest long instead of overflowing. */
    private static long total(List<Claim> claims) {
        return claims.stream().mapToLong(Claim::units).reduce(0, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b);
    }

    private static List<String> distinct(List<Claim> claims, Function<Claim, @Nullable String> property) {
        return claims.stream()
                .flatMap(claim -> Stream.ofNullable(property.apply(claim)))
                .distinct()
                .toList();
    }
}
