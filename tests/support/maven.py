"""A Maven project whose plugins are those that the tests can have."""

POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version>
    </dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
    <plugin>
      <artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>
      <!-- Maven 3.8 would otherwise add version 1.1, which later versions never fetch. -->
      <dependencies><dependency>
        <groupId>org.codehaus.plexus</groupId><artifactId>plexus-utils</artifactId><version>3.5.1</version>
      </dependency></dependencies>
    </plugin>
  </plugins></build>
</project>
"""


def java_test(name, sides, area):
    check = f"org.junit.jupiter.api.Assertions.assertEquals({area}, Calc.area({sides}));"
    method = f"@Test\n  void {name.lower()}() {{\n    {check}\n  }}"
    imports = "import org.junit.jupiter.api.Test;\n\n"
    return {f"src/test/java/{name}Test.java": f"{imports}class {name}Test {{\n  {method}\n}}\n"}
