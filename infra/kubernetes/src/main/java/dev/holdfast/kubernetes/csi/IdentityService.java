package dev.holdfast.kubernetes.csi;

import com.google.protobuf.BoolValue;
import csi.v1.GetPluginCapabilitiesRequest;
import csi.v1.GetPluginCapabilitiesResponse;
import csi.v1.GetPluginInfoRequest;
import csi.v1.GetPluginInfoResponse;
import csi.v1.IdentityGrpc;
import csi.v1.PluginCapability.Service;
import csi.v1.PluginCapability.VolumeExpansion;
import csi.v1.ProbeRequest;
import csi.v1.ProbeResponse;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.util.List;

/** CSI's Identity service. */
@GrpcService
public class IdentityService extends IdentityGrpc.IdentityImplBase {

    @Override
    public void getPluginInfo(GetPluginInfoRequest request, StreamObserver<GetPluginInfoResponse> caller) {
        GrpcCalls.answer(
                caller,
                () -> GetPluginInfoResponse.newBuilder()
                        .setName(Driver.NAME)
                        .setVendorVersion(Driver.version())
                        .build());
    }

    /** Of the plugin as a whole, so the same wherever it runs. */
    @Override
    public void getPluginCapabilities(
            GetPluginCapabilitiesRequest request, StreamObserver<GetPluginCapabilitiesResponse> caller) {
        GetPluginCapabilitiesResponse.Builder response = GetPluginCapabilitiesResponse.newBuilder();
        for (Service.Type type :
                List.of(Service.Type.CONTROLLER_SERVICE, Service.Type.VOLUME_ACCESSIBILITY_CONSTRAINTS)) {
            response.addCapabilitiesBuilder().getServiceBuilder().setType(type);
        }

        response.addCapabilitiesBuilder().getVolumeExpansionBuilder().setType(VolumeExpansion.Type.ONLINE);
        GrpcCalls.answer(caller, response::build);
    }

    /** It does not ask the server: a failed probe restarts the plugin, which would not bring the server back. */
    @Override
    public void probe(ProbeRequest request, StreamObserver<ProbeResponse> caller) {
        GrpcCalls.answer(
                caller,
                () -> ProbeResponse.newBuilder().setReady(BoolValue.of(true)).build());
    }
}
