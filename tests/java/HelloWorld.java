// args: "two words" ünïcode
// modes: exe
public class HelloWorld {
  public static void main(String[] args) {
    System.out.println("Hello, world");
    for (String argument : args) System.out.println(argument);
  }
}
