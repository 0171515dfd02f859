import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** For each line of two schemas, old and new with a tab between: whether new reads old, and whether old reads new. */
public class Verdicts {
  public static void main(String[] args) {
    new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
      String[] texts = line.split("\t");
      Schema old = new Schema.Parser().parse(texts[0]);
      Schema next = new Schema.Parser().parse(texts[1]);
      System.out.printf("{\"backward\": %b, \"forward\": %b}%n", reads(next, old), reads(old, next));
    });
  }

  static boolean reads(Schema reader, Schema writer) {
    return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer).getType()
        == SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE;
  }
}
