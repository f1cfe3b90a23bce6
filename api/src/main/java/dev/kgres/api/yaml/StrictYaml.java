package dev.kgres.api.yaml;

import static dev.kgres.api.yaml.YamlCode.YAML_SYNTAX;
import static dev.kgres.api.yaml.YamlCode.YAML_UNREADABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.finding.SourceLine;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads YAML 1.1, as kubectl does. */
public final class StrictYaml {
    /** The longest string in a list or a map. The CRDs have the same bound, which their CEL rules need. */
    public static final int MAX_ITEM_LENGTH = 512;

    private static final int MAX_BYTES = 8 << 20;

    private StrictYaml() {}

    /** Each document as a record of the given type. */
    public static <T extends Record> List<T> read(String fileName, InputStream in, Class<T> type) throws IOException {
        return bind(fileName, documents(fileName, in), type);
    }

    /** The documents that are not empty, for a caller that picks among them. */
    public static List<Node> documents(String fileName, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new RefusedException(
                    YAML_UNREADABLE.finding(fileName + " is larger than 8 MiB.", "Check that it is the right file."));
        }
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_BYTES);
        options.setMergeOnCompose(true);
        StreamReader reader = new StreamReader(new String(bytes, UTF_8));
        List<Node> documents = new ArrayList<>();
        try {
            Composer composer = new Composer(new ParserImpl(reader, options), new Resolver(), options);
            while (composer.checkNode()) {
                documents.add(composer.getNode());
            }
        } catch (MarkedYAMLException e) {
            throw notYaml(
                    fileName,
                    e.getProblemMark().getLine(),
                    e.getProblem(),
                    "Indent with spaces, and quote values that hold brackets or colons.");
        } catch (ReaderException e) {
            throw notYaml(fileName, reader.getLine(), String.valueOf(e.getMessage()), "Save it as UTF-8.");
        } catch (YAMLException beyondLimits) {
            throw notYaml(
                    fileName,
                    reader.getLine(),
                    String.valueOf(beyondLimits.getMessage()),
                    "Nest at most 50 deep, and use at most 50 aliases of lists or maps.");
        }
        documents.removeIf(document -> document.getTag().equals(Tag.NULL));
        return documents;
    }

    public static <T extends Record> List<T> bind(String fileName, List<Node> documents, Class<T> type) {
        return new Binder(fileName).bindAll(documents, type);
    }

    private static RefusedException notYaml(String fileName, int lineIndex, String problem, String fix) {
        return new RefusedException(YAML_SYNTAX
                .finding("This is not valid YAML: " + problem + ".", fix)
                .at(new SourceLine(fileName, lineIndex + 1)));
    }
}
