/** The signing server, for embedding in an application. */
module dev.halfkey.server {
    requires transitive dev.halfkey.core;
    requires com.zaxxer.hikari;
    requires dev.halfkey.common;
    requires dev.halfkey.proto;
    requires flyway.core;
    requires flyway.database.postgresql;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.codec.http;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires java.net.http;
    requires java.sql;
    requires micrometer.core;
    requires micrometer.registry.prometheus;
    requires org.bouncycastle.provider;
    requires org.postgresql.jdbc;
    requires org.slf4j;
    requires org.xerial.sqlitejdbc;
    requires static info.picocli;
    requires static org.checkerframework.checker.qual;

    exports dev.halfkey.server;

    // Flyway finds the migrations here.
    opens dev.halfkey.server.schema;
}
