/** The link to the API server: this node's GresNode and pods come in, and its status and events go out. */
@NullMarked
package dev.kgres.plugin.cluster;

import org.jspecify.annotations.NullMarked;
