package system.kubernetes;

import java.nio.file.Files;
import java.nio.file.Path;
import system.harness.FileTree;
import system.harness.Sandbox;
import system.harness.Unchecked;

/** The files that a Containerfile copies, laid out as it lays them out. There is no container engine to do more. */
record Image(Path launcher) {
    static Image of(Sandbox sandbox, String containerfile) {
        Path root = sandbox.root().resolve("image-" + containerfile);
        FileTree.text(Tools.inCheckout("infra/kubernetes/images/" + containerfile))
                .lines()
                .filter(line -> line.startsWith("COPY "))
                .forEach(line -> {
                    String[] words = line.split(" ", -1);
                    Path target = root.resolve(words[2].substring(1));
                    Unchecked.run(() -> Files.createDirectories(target.getParent()));
                    sandbox.run("cp", "-r", Tools.inCheckout(words[1]), target);
                });
        return new Image(root.resolve("opt/holdfast/holdfast"));
    }

    Path program(String name) {
        return launcher.resolveSibling(name);
    }
}
