package dev.kgres.cli.input;

import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Topology;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code SOCKETSxCORESxTHREADS}. */
final class TopologyConverter implements ITypeConverter<Topology> {
    private static final Pattern FORM =
            Pattern.compile("([1-9]\\d{0,4})x([1-9]\\d{0,4})x([1-9]\\d{0,4})", Pattern.CASE_INSENSITIVE);

    /** As many as Linux can be built for. */
    private static final int MAX_CPUS = CpuSet.LIMIT / 8;

    @Override
    public Topology convert(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new TypeConversionException("'" + text + "' is not SOCKETSxCORESxTHREADS, such as 2x16x2.");
        }
        int sockets = Integer.parseInt(form.group(1));
        int cores = Integer.parseInt(form.group(2));
        int threads = Integer.parseInt(form.group(3));
        if ((long) sockets * cores * threads > MAX_CPUS) {
            throw new TypeConversionException("'" + text + "' is more than " + MAX_CPUS + " CPUs.");
        }
        return Topology.regular(sockets, cores, threads);
    }
}
