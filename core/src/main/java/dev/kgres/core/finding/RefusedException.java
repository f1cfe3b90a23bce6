package dev.kgres.core.finding;

import java.util.List;
import java.util.stream.Collectors;

/** Input that cannot be used, with all that was found wrong with it. Shown as its findings, never as a stack trace. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<Finding> findings;

    public RefusedException(List<Finding> findings) {
        super(findings.stream().filter(Finding::isError).map(Finding::oneLine).collect(Collectors.joining("; ")));
        this.findings = List.copyOf(findings);
    }

    public RefusedException(Finding finding) {
        this(List.of(finding));
    }

    public List<Finding> findings() {
        return findings;
    }
}
