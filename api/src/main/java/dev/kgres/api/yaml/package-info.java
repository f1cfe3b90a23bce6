/**
 * Reads users' YAML into records as the API server would, and refuses what it would refuse, with every error and its
 * line at once.
 */
@NullMarked
package dev.kgres.api.yaml;

import org.jspecify.annotations.NullMarked;
