package example;

import com.google.protobuf.StringValue;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.protobuf.ProtoUtils;

/** Signs, and then uses its own protobuf through gRPC. */
public final class Grpc {
    private Grpc() {}

    public static void main(String[] args) throws Exception {
        Client.signWithNewKeys(Client.token());
        Marshaller<StringValue> marshaller = ProtoUtils.marshaller(StringValue.getDefaultInstance());
        System.out.println(marshaller
                .parse(marshaller.stream(StringValue.of("marshalled")))
                .getValue());
    }
}
