/**
 * Which resource each physical device is listed in, and how it moves to another: withdrawn, free, offered. The kubelet
 * counts each resource on its own, so this is what keeps a GPU from being booked twice.
 */
@NullMarked
package dev.kgres.plugin.seat;

import org.jspecify.annotations.NullMarked;
