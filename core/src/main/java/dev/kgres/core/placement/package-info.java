/** Which of the free devices a container should get: the best-connected set, or shares of one GPU. */
@NullMarked
package dev.kgres.core.placement;

import org.jspecify.annotations.NullMarked;
