/** Holdfast in Kubernetes: the CSI driver, the watch on the cluster, and the chart's hooks. */
@NullMarked
package dev.holdfast.kubernetes;

import org.jspecify.annotations.NullMarked;
