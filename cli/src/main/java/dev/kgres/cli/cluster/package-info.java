/**
 * The commands that talk to a cluster: {@code status}, {@code drain} and {@code resume}. What they show and which
 * device they mean is worked out in classes without a client.
 */
@NullMarked
package dev.kgres.cli.cluster;

import org.jspecify.annotations.NullMarked;
