/** What both sides of the kubelet's gRPC APIs share beside the generated messages: names, and Unix sockets. */
@NullMarked
package dev.kgres.proto;

import org.jspecify.annotations.NullMarked;
