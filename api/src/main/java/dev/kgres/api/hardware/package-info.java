/**
 * A node's hardware as YAML and JSON: what {@code kgres detect} prints, {@code --hardware} reads and a GresNode
 * reports. The built-in profiles are files of this form.
 */
@NullMarked
package dev.kgres.api.hardware;

import org.jspecify.annotations.NullMarked;
