package dev.kgres.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;

/** Run by the build: writes the release's completion script for bash and zsh to the file that it is given. */
public final class Completions {
    private Completions() {}

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0]), AutoComplete.bash("kgres", Kgres.commandLine()));
    }
}
