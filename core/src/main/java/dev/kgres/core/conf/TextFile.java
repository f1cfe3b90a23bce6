package dev.kgres.core.conf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kgres.core.finding.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a user's file as UTF-8, within a size limit. */
public final class TextFile {
    /** Twice what a gres.conf with a long line for each of 100,000 nodes needs. */
    public static final int LIMIT = 20 << 20;

    private TextFile() {}

    /** Throws {@link RefusedException} if the file cannot be read, is too large or is not text. */
    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > LIMIT) {
                throw tooLarge(file.toString());
            }
            // A pipe has no size, so the read is bounded too.
            byte[] bytes = in.readNBytes(LIMIT);
            if (in.read() >= 0) {
                throw tooLarge(file.toString());
            }
            String text = new String(bytes, UTF_8);
            if (text.indexOf('\0') >= 0) {
                throw unreadable(file, "it has NUL bytes, as UTF-16 and binary files do", "Save it as UTF-8.");
            }
            return withoutByteOrderMark(text);
        } catch (NoSuchFileException e) {
            throw unreadable(file, "there is no such file", "Check the path.");
        } catch (AccessDeniedException e) {
            throw unreadable(file, "permission is denied", "Make it readable for this user.");
        } catch (IOException e) {
            throw unreadable(file, String.valueOf(e.getMessage()), "Name a file that can be read.");
        }
    }

    public static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    static RefusedException tooLarge(String what) {
        return new RefusedException(ConfCode.FILE_TOO_LARGE.finding(
                what + " is larger than " + (LIMIT >> 20) + " MiB.",
                "Check that it is the right file, and use hostlists such as gpu[001-500] for like nodes."));
    }

    private static RefusedException unreadable(Path file, String cause, String fix) {
        return new RefusedException(ConfCode.FILE_UNREADABLE.finding("Cannot read " + file + ": " + cause + ".", fix));
    }
}
