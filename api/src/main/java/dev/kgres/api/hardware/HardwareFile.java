package dev.kgres.api.hardware;

import static dev.kgres.api.hardware.HardwareCode.HARDWARE_INVALID;
import static dev.kgres.api.hardware.HardwareCode.HARDWARE_UNREADABLE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.kgres.api.yaml.StrictYaml;
import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.hardware.Hardware;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads and writes hardware files, and holds the built-in profiles. */
public final class HardwareFile {
    /** What {@code kgres try} simulates unless told otherwise. */
    public static final String DEFAULT_PROFILE = "nvlink8";

    private static final List<String> PROFILES =
            List.of(DEFAULT_PROFILE, "mixed-pcie", "nvswitch8", "mig", "amd", "intel");

    private HardwareFile() {}

    public static List<String> profiles() {
        return PROFILES;
    }

    /** A profile's name means the profile; write {@code ./NAME} for a file of that name. */
    public static Hardware load(String fileOrProfile) {
        try (InputStream in = PROFILES.contains(fileOrProfile)
                ? HardwareFile.class.getResourceAsStream(fileOrProfile + ".yaml")
                : Files.newInputStream(Path.of(fileOrProfile))) {
            List<HardwareSpec> documents = StrictYaml.read(fileOrProfile, in, HardwareSpec.class);
            if (documents.size() != 1) {
                throw new RefusedException(HARDWARE_INVALID.finding(
                        fileOrProfile + " holds " + documents.size() + " documents.",
                        "Describe one machine, as kgres detect -o yaml does."));
            }
            return documents.get(0).toHardware(fileOrProfile);
        } catch (IOException e) {
            throw new RefusedException(HARDWARE_UNREADABLE.finding(
                    fileOrProfile + " is neither a readable file nor a built-in profile.",
                    "The profiles are " + String.join(", ", PROFILES) + "."));
        }
    }

    public static String toYaml(Hardware hardware) {
        try {
            return YAMLMapper.builder()
                    .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
                    .build()
                    .writeValueAsString(HardwareSpec.from(hardware));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
