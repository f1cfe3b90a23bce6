package dev.kgres.core.conf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.RefusedException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostlistTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu[01-03,07]       | gpu01 gpu02 gpu03 gpu07
            n[5,0-1],login      | n5 n0 n1 login
            a[08-10]            | a08 a09 a10
            r[1-2]n[1-2].x      | r1n1.x r1n2.x r2n1.x r2n2.x
            a,,b c              | a b c
            """)
    void expandsInOrderWithPadding(String text, String names) {
        assertThat(Hostlist.parse(text).expand()).containsExactly(names.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu[4-1]                     | hostlist-invalid | descends
            gpu[1-4                      | hostlist-invalid | not closed
            gpu1-4]                      | hostlist-invalid | has no [
            gpu[a-c]                     | hostlist-invalid | no number
            gpu[1,,2]                    | hostlist-invalid | no number
            gpu[99999999999999999999]    | hostlist-invalid | no number
            [1][1][1][1][1][1]           | hostlist-invalid | over 5 ranges
            gpu[0-999999999]             | range-too-wide   | more than 65536
            """)
    void refusesAndNamesTheCause(String text, String code, String cause) {
        assertThatThrownBy(() -> Hostlist.parse(text)).hasMessageContainingAll(code, cause);
    }

    @Test
    void answersForAHugeListWithoutExpandingIt() {
        Hostlist list = Hostlist.parse("a[0-65535]b[0-65535]c[0-65535]d[0-65535]e[0-65535]");

        assertThat(list.size()).isEqualTo(Long.MAX_VALUE);
        assertThat(list.contains("a1b22c333d4444e55555")).isTrue();
        assertThat(list.contains("a1b22c333d4444e65536")).isFalse();
    }

    @Test
    void matchesANodeByItsNameOrThePartBeforeTheFirstDot() {
        Hostlist list = Hostlist.parse("gpu[01-16],big.example.org");

        assertThat(List.of("gpu07", "gpu07.example.org", "big.example.org")).allMatch(list::matchesNode);
        assertThat(List.of("gpu7", "GPU07", "gpu17.example.org", "big")).noneMatch(list::matchesNode);
    }

    @Test
    void writesNamesTheShortWay() {
        assertThat(Hostlist.of(List.of("gpu08", "gpu09", "gpu10", "gpu12", "login", "n1")))
                .hasToString("gpu[08-10,12],login,n1");
    }

    @Provide
    Arbitrary<List<String>> names() {
        return name().list().ofMaxSize(30);
    }

    @Provide
    Arbitrary<String> name() {
        return Combinators.combine(
                        Arbitraries.of("n", "n0", "r1n", "gpu"),
                        Arbitraries.strings().withChars("019").ofMaxLength(3))
                .as(String::concat);
    }

    @Property(seed = "1", tries = 300)
    void whatIsWrittenReadsBackAsTheSameNames(@ForAll("names") List<String> names, @ForAll("name") String other) {
        Hostlist list = Hostlist.parse(Hostlist.of(names).toString());

        assertThat(list.expand()).isEqualTo(names);
        assertThat(list.size()).isEqualTo(names.size());
        assertThat(list.longestName())
                .isEqualTo(names.stream().mapToInt(String::length).max().orElse(0));
        assertThat(list.contains(other)).isEqualTo(names.contains(other));
    }

    @Property(seed = "2", tries = 2000)
    void anyTextIsRefusedOrContainsWhatItExpandsTo(
            @ForAll @Chars({'a', '0', '1', '9', '[', ']', '-', ','}) @StringLength(max = 9) String text) {
        try {
            Hostlist list = Hostlist.parse(text);
            assertThat(list.expand()).allMatch(list::contains);
        } catch (RefusedException e) {
            assertThat(e.findings()).allMatch(Finding::isError);
        }
    }
}
