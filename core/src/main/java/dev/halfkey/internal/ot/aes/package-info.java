/**
 * A tweakable correlation-robust hash of 128-bit values, from AES. On the 256-bit curves it stretches the extension's
 * seeds and hashes its rows into pads, many times faster than SHA-256 does.
 *
 * <p>The construction is TMMO, from section 7.4 of C. Guo, J. Katz, X. Wang and Y. Yu, "Efficient and Secure Multiparty
 * Computation from Fixed-Key Block Ciphers" (IEEE S&amp;P 2020, ePrint 2019/074):
 *
 * <pre>
 * H(x, i) = pi(pi(x) ^ i) ^ pi(x)
 * </pre>
 *
 * <p>With pi modelled as a random permutation, the values {@code H(x ^ R, i)} for a secret R look random to someone who
 * chooses each x and i. Here pi is AES-128 decryption under a public key. Decryption is as good a permutation as
 * encryption, and the JDK pipelines it.
 *
 * <h2>Why it is sound here</h2>
 *
 * <p><b>Pads.</b> R is Delta and x is Bob's row, so the pad that he did not choose is {@code H(V_j ^ Delta, i)}. A
 * malicious Bob can influence his rows, and make some equal. That breaks a hash without a tweak, and is the case for
 * which the paper requires one: every block of every pad has its own i. The key comes from sid, which holds Alice's
 * fresh nonce, so Bob fixes his rows before he knows pi. He may be able to bias the pad that he chose, which a random
 * oracle would prevent. That is harmless: the multiplication needs only that the other pad is hidden from him.
 *
 * <p><b>Seeds.</b> R is a seed that Alice lacks, and x is zero. The key comes from pre, which holds Bob's fresh nonce,
 * so each extension has its own pi and its own streams. Alice needs nothing of the streams, as Bob knows every seed.
 *
 * <p><b>What it costs.</b> A guess at an input of pi tests all q outputs under that key at once, so p guesses succeed
 * with probability of the order of {@code p q / 2^128}, where a random oracle gives {@code p / 2^128}. Under one fixed
 * key, q would grow with every signature of every user: this is the multi-instance attack of C. Guo, J. Katz, X. Wang,
 * C. Weng and Y. Yu, "Better Concrete Security for Half-Gates Garbling" (CRYPTO 2020, ePrint 2019/1168). With a key for
 * each run, and AES modelled as an ideal cipher, a guess counts against that run alone. There q is 6,144 blocks for the
 * pads and 320 for the missing seeds. So the bound is about 2^115 AES calls for Delta and 2^119 for a seed, however
 * many signatures are made, and only the other party to the connection sees the data.
 *
 * <h2>Constant time</h2>
 *
 * <p>HotSpot uses the processor's AES instructions only in fully compiled code. Until then, and for good under {@code
 * -XX:TieredStopAtLevel=1} or on a processor without them, the JDK indexes tables by the data. So each hash first times
 * the JDK on public data. Unless that is faster than any table-driven code can be, secrets go through a bitsliced AES.
 *
 * <p>The probe cannot see ahead. HotSpot may drop its compiled code between the probe and the use, for example when the
 * application first uses another cipher in CBC mode, and that run then indexes tables. Setting the system property
 * {@code halfkey.bitslicedAes} to {@code true} rules this out.
 */
@NullMarked
package dev.halfkey.internal.ot.aes;

import org.jspecify.annotations.NullMarked;
