/** What detection found on a node, as an immutable snapshot. A null fact is unknown. */
@NullMarked
package dev.kgres.core.hardware;

import org.jspecify.annotations.NullMarked;
