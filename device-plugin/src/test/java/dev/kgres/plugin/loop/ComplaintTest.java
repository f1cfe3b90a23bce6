package dev.kgres.plugin.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.SubstituteLogger;

class ComplaintTest {
    @Test
    void aFailureIsLoggedOnceAndNotWhileStopping() {
        Queue<SubstituteLoggingEvent> logged = new ArrayDeque<>();
        Complaint complaint = new Complaint(new SubstituteLogger("test", logged, false));

        complaint.make("no answer");
        complaint.make("no answer");
        Thread.currentThread().interrupt();
        complaint.make("cancelled");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(logged).map(event -> event.getArguments().get(0)).containsExactly("no answer");
    }
}
