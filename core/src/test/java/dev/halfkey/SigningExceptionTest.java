package dev.halfkey;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Field;
import org.junit.jupiter.api.Test;

class SigningExceptionTest {
    @Test
    void deserialised_keepsEveryCode() throws Exception {
        for (Field constant : ErrorCode.class.getFields()) {
            SigningException sent =
                    new SigningException((ErrorCode) constant.get(null), "why", new IOException("cause"));
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(sent);
            }

            SigningException received = (SigningException)
                    new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

            assertSame(sent.code(), received.code());
            assertEquals(sent.isRetryable(), received.isRetryable());
            assertEquals("why", received.getMessage());
        }
    }
}
