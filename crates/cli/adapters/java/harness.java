// An adapter for ctopt, for Java 17 or later. Edit `prepare`, then run:
//     ctopt check --inputs KIND -- java -XX:+UseSerialGC Adapter.java
// That collector has no threads beside the operation, and its pauses fall on both classes alike.
import java.io.*;
import java.math.*;
import java.security.*;
import java.util.*;
import java.util.concurrent.Callable;

public class Adapter {
OPERATION

    static volatile byte[] result;

    public static void main(String[] args) throws Exception {
        var lines = new BufferedReader(new InputStreamReader(System.in));
        var hex = HexFormat.of();
        String line;
        for (int count = 0; (line = lines.readLine()) != null; count++) {
            var operation = prepare(Arrays.stream(line.split(" ")).map(hex::parseHex).toArray(byte[][]::new));
            // The first four lines cover two classes or more, and warm the compiler up on each.
            for (long end = System.nanoTime() + 250_000_000; count < 4 && System.nanoTime() < end; ) {
                result = operation.call();
            }
            long start = System.nanoTime();
            result = operation.call();
            long elapsed = System.nanoTime() - start;
            System.out.println(elapsed + " " + hex.formatHex(result));
        }
    }
}
