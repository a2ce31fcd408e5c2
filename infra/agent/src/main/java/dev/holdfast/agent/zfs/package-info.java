/** Local volumes: ZFS pools as disks, and a dataset for each volume. */
@NullMarked
package dev.holdfast.agent.zfs;

import org.jspecify.annotations.NullMarked;
