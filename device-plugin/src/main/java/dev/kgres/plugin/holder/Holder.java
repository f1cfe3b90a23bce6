package dev.kgres.plugin.holder;

import dev.kgres.core.resource.DeviceIds;
import java.util.List;

/** A container that the kubelet has given devices, with the IDs that count as its own. */
public record Holder(Claim claim, String container, List<String> ids) {

    public String id() {
        return claim.id() + "/" + container;
    }

    /** The physical devices behind its IDs. */
    public List<String> deviceIds() {
        return ids.stream().map(DeviceIds::deviceOf).distinct().toList();
    }

    public boolean isPrepared() {
        return claim.prepared().containsAll(ids);
    }

    @Override
    public String toString() {
        return "container " + container + " of pod " + (claim.pod() != null ? claim.pod() : claim.podUid());
    }
}
