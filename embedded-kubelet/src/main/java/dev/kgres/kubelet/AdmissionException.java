package dev.kgres.kubelet;

/** A pod that the kubelet would not admit, with the reason. */
public final class AdmissionException extends RuntimeException {
    private static final long serialVersionUID = 1;

    AdmissionException(String reason) {
        super(reason);
    }
}
