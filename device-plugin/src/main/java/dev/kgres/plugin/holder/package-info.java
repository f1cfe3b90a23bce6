/**
 * Who holds which device. The protocol has no release call and names no pod, so this is worked out from the kubelet's
 * checkpoint, its PodResources and the node's pods.
 */
@NullMarked
package dev.kgres.plugin.holder;

import org.jspecify.annotations.NullMarked;
