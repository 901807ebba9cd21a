/** Private atomic files, file errors, text, JSON, tables and passphrases. Not API. */
@NullMarked
package dev.halfkey.common;

import org.jspecify.annotations.NullMarked;
