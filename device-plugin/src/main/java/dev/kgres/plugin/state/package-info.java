/**
 * The one owner of the plugin's state. Changes go in as events, and an immutable snapshot comes out. Nothing here waits
 * for NVML, the kubelet or the API server, so a simulation can drive it.
 */
@NullMarked
package dev.kgres.plugin.state;

import org.jspecify.annotations.NullMarked;
