/** The signing client and its JCA provider. */
module dev.halfkey.client {
    requires transitive dev.halfkey.core;
    requires dev.halfkey.common;
    requires dev.halfkey.proto;
    requires java.naming;
    requires org.bouncycastle.pkix;
    requires org.bouncycastle.provider;
    requires org.bouncycastle.util;
    requires static transitive java.sql;

    exports dev.halfkey.client;
    exports dev.halfkey.client.spi;
    exports dev.halfkey.jca;

    provides java.security.Provider with
            dev.halfkey.jca.HalfkeyProvider;
}
