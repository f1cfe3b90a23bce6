/**
 * Tests on a real kubelet, with the chart and the images as they ship. They run on the cluster's node, inside the
 * namespaces that e2e/cluster makes, and only e2e/run can start them.
 */
@NullMarked
package dev.kgres.e2e.cluster;

import org.jspecify.annotations.NullMarked;
