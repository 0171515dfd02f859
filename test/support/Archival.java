import java.io.FileInputStream;
import java.util.StringJoiner;
import org.verapdf.gf.foundry.VeraGreenfieldFoundryProvider;
import org.verapdf.pdfa.Foundries;

/** Prints, as JSON, the PDF/A level that each file claims and the rules of it that the file breaks. */
public class Archival {
  public static void main(String[] paths) throws Exception {
    VeraGreenfieldFoundryProvider.initialise();
    var verdicts = new StringJoiner(",", "[", "]");
    for (var path : paths) {
      try (var parser = Foundries.defaultInstance().createParser(new FileInputStream(path))) {
        var result = Foundries.defaultInstance().createValidator(parser.getFlavour(), false).validate(parser);
        var broken = result.getFailedChecks().keySet().stream()
            .map(rule -> "\"" + rule.getClause() + "-" + rule.getTestNumber() + "\"").sorted().toList();
        verdicts.add("{\"level\":\"" + parser.getFlavour() + "\",\"broken\":" + broken + "}");
      }
    }
    System.out.println(verdicts);
  }
}
