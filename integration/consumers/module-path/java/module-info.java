/** An application that names only the two modules that it uses. */
module example {
    requires dev.halfkey.client;
    requires dev.halfkey.server;
}
