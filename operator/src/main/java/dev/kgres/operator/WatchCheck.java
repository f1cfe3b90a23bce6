package dev.kgres.operator;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Answers {@code /readyz}. Liveness has no check: a restart cures no API server, and a dead watch ends the process. */
@Readiness
@Singleton
final class WatchCheck implements HealthCheck {
    private final Controllers controllers;

    @Inject
    WatchCheck(Controllers controllers) {
        this.controllers = controllers;
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("watches").status(controllers.ready()).build();
    }
}
