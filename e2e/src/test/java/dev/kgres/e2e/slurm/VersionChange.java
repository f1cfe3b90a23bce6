package dev.kgres.e2e.slurm;

import dev.kgres.e2e.slurm.Answer.Row;
import java.util.List;

/** The rules that changed between Slurm 22.05 and 26.05, which kgres follows. Each excuses only what it can cause. */
enum VersionChange {
    /** 26.05 has the flags explicit and env_uuid. */
    NEW_FLAGS {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            return sameWithout("Explicit|UUID", old, kgres);
        }
    },
    /** In 26.05, detected GPUs that fill the rest of Gres= take the lines' explicit env flags. */
    REMAINDER_TAKES_ENV_FLAGS {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            return node.detects()
                    && node.has("Flags", "(?i).*_env.*")
                    && sameWithout("Explicit|UUID|ENV_.*", old, kgres);
        }
    },
    /** In 26.05 all of a line's flags carry to the next line with its env flags, and all must agree. */
    ALL_FLAGS_CARRY {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            boolean mixed = node.has("Flags", "(CountOnly|explicit|env_uuid),.*_env")
                    || (node.has("Name", "mps") && node.has("Flags", "opencl_env"));
            return mixed && ((old.ok() && !kgres.ok()) || sameWithout(".*", old, kgres));
        }
    },
    /** 22.05 splits a device with several files into one GPU for each file when a shared GRES is configured. */
    SHARES_KEEP_DEVICES_WHOLE {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            boolean severalFiles = kgres.records().stream()
                    .anyMatch(row -> row.name().equals("gpu")
                            && row.count() == 1
                            && row.files().size() > 1);
            return severalFiles
                    && (node.gresTypes().contains("shard") || node.gresTypes().contains("mps"));
        }
    },
    /** 26.05 refuses a duplicate file for a generic GRES too. */
    GENERIC_DUPLICATES_REFUSED {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            return !kgres.ok() && old.records().stream().map(Row::name).anyMatch(name -> hasDuplicate(old, name));
        }
    },
    /** 26.05 allows text after a hostlist's last bracket. */
    HOSTLIST_SUFFIX {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            return !old.ok() && node.has("File", ".*]x");
        }
    },
    /** 26.05 knows AutoDetect=nvidia and full, so they can conflict with another value. */
    NEW_AUTODETECT_VALUES {
        @Override
        boolean explains(Case node, Answer old, Answer kgres) {
            return old.ok() && !kgres.ok() && node.has("AutoDetect", "nvidia|full");
        }
    };

    abstract boolean explains(Case node, Answer old, Answer kgres);

    private static boolean sameWithout(String flags, Answer one, Answer other) {
        return one.map(row -> row.without(flags)).equals(other.map(row -> row.without(flags)));
    }

    private static boolean hasDuplicate(Answer answer, String name) {
        List<String> files = answer.records().stream()
                .filter(row -> row.name().equals(name))
                .flatMap(row -> row.files().stream())
                .toList();
        return files.stream().distinct().count() < files.size();
    }
}
