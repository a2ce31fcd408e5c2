package simulation;

import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.ClusterCommand.EnableRing;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.volume.Precondition;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/**
 * One seed: the production rules, sagas, planner, folds, fence and replicator on one thread, with a virtual clock.
 *
 * <p>First the seed picks steps at random, among them requests and faults, and the promises are checked after each.
 * Then the faults stop, and everything has to end, heal and fall silent.
 */
final class Simulation {
    private static final int STEPS = 6000;
    private static final Duration TIME_TO_HEAL = Duration.ofHours(1);

    /** Longer than any deadline or back-off, so that silence is not just a wait. */
    private static final Duration SILENCE = Duration.ofMinutes(7);

    /** How a seed went. {@code violation} is null if every promise held. */
    record Result(long seed, String violation, World world) {}

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Users users;
    private final BackupUsers backupUsers;
    private final Faults faults;
    private final Promises promises;
    private final Operators operators;
    private final ClusterPromises clusterPromises;
    private final double operatorRate;
    private final double backupRate;
    private final double trouble;
    private final double faultRate;
    private final double requestRate;
    private final double ioRate;

    private Simulation(World world) {
        this.world = world;
        server = new ModelServer(
                world,
                new Settings(1 + world.random.nextInt(2), 0, world.random.nextInt(60), 100, 0, 600, null, null, null));
        network = new Network(world, server);
        Ledger ledger = new Ledger(world, server);
        users = new Users(world, server, network, ledger);
        backupUsers = new BackupUsers(world, server, network, ledger, users);
        faults = new Faults(world, server, network, ledger, !users.changeLayouts());
        operators = new Operators(world, server, network, ledger);
        promises = new Promises(server, network, ledger, faults, operators.forfeited);
        clusterPromises = new ClusterPromises(server, network, operators);
        // Each seed has a climate of its own: calm ones get deep into long sequences, and wild ones pile faults up.
        trouble = world.random.nextDouble() * 0.15;
        faultRate = world.random.nextDouble() * 0.012;
        requestRate = 0.003 + Math.pow(world.random.nextDouble(), 2) * 0.03;
        ioRate = world.chance(0.4) ? 0.02 : 1;
        network.operated = world.chance(0.6);
        network.hostTrouble = world.chance(0.5) ? 0.02 : 0;
        network.readErrors = world.chance(0.3) ? 0.05 : 0;
        network.startsWithoutRecords = network.operated && world.chance(0.2);
        network.holdIo = Duration.ofSeconds(world.chance(0.3) ? 0 : world.random.nextInt(120));
        operatorRate = network.operated ? 0.002 + world.random.nextDouble() * 0.006 : 0;
        backupRate = users.changeLayouts() && world.chance(0.6) ? 0.003 + world.random.nextDouble() * 0.012 : 0;
        network.rotUnderUploads = network.readErrors == 0 && world.chance(0.3) ? 0.1 : 0;
        server.advanceViews(Integer.MAX_VALUE);
        for (int nodes = 3 + world.random.nextInt(3); nodes > 0; nodes--) {
            operators.join();
        }
        if (network.operated && world.chance(0.4)) {
            server.send(new EnableRing("simulated"));
        }
        server.advanceViews(Integer.MAX_VALUE);
    }

    /** The log of a seed's storm, for the checks that need histories full of faults. */
    static List<Logged> stormOf(long seed) {
        Simulation simulation = new Simulation(new World(seed));
        simulation.storm();
        return simulation.server.log;
    }

    static Result run(long seed) {
        World world = new World(seed);
        try {
            Simulation simulation = new Simulation(world);
            simulation.storm();
            simulation.calm();
            return new Result(seed, null, world);
        } catch (Violation e) {
            return new Result(seed, e.getMessage(), world);
        } catch (RuntimeException | StackOverflowError e) {
            return new Result(
                    seed,
                    "crash: " + e + " at "
                            + Arrays.stream(e.getStackTrace()).limit(6).toList(),
                    world);
        }
    }

    /** The log of a seed that keeps its promises. */
    static List<Logged> logOf(long seed) {
        Simulation simulation = new Simulation(new World(seed));
        simulation.storm();
        simulation.calm();
        return simulation.server.log;
    }

    private void storm() {
        for (int i = 0; i < STEPS; i++) {
            world.pass(world.random.nextInt(100));
            if (world.chance(faultRate)) {
                faults.inject();
            } else if (world.chance(0.012)) {
                faults.mendSomething();
            } else if (server.up && world.chance(requestRate)) {
                users.act();
            } else if (server.up && world.chance(operatorRate)) {
                operators.act();
            } else if (server.up && world.chance(backupRate)) {
                backupUsers.act();
            } else {
                step();
            }
            promises.checkSafety();
            clusterPromises.checkSafety();
        }
    }

    private void step() {
        ModelNode node = world.pick(network.nodes).orElseThrow();
        int roll = world.random.nextInt(100);
        if (roll < 35) {
            network.deliverOne(trouble);
        } else if (roll < 36) {
            network.deliverDelayed();
        } else if (roll < 55) {
            network.call(node);
        } else if (roll < 56) {
            network.reportInventory(node);
        } else if (roll < 70) {
            if (world.chance(ioRate)) {
                network.nodes.forEach(each -> each.attachments.values().forEach(ModelAttachment::work));
            }
        } else if (server.up) {
            serverStep(roll);
        }
    }

    private void serverStep(int roll) {
        int batch = 1 + world.random.nextInt(12);
        if (roll < 80) {
            server.advanceSagas(batch);
        } else if (roll < 89) {
            server.advanceOrders(batch);
        } else if (roll < 95) {
            server.advanceViews(batch * 2);
        } else if (roll < 97) {
            server.plan().forEach(network::post);
            network.runClusterSagas();
            network.planBackups();
        } else {
            server.fireDeadlines(world.chance(trouble));
            server.markSilentNodes();
        }
    }

    private void calm() {
        world.note("The faults stop.");
        faults.mendEverything();
        users.endSchedules();
        users.scrubAll();
        network.hostTrouble = 0;
        network.readErrors = 0;
        network.rotUnderUploads = 0;
        if (backupRate > 0) {
            backupUsers.mendTargets();
        }
        server.send(new ChangeSettings(
                new SettingsPatch(1, null, null, null, null, null, null, null, null), Precondition.NONE));
        Instant giveUp = world.now().plus(TIME_TO_HEAL);
        Instant lastEvent = world.now();
        while (lastEvent.plus(SILENCE).isAfter(world.now())) {
            int events = server.log.size();
            round();
            boolean busy = server.log.size() > events || !server.hasCaughtUp();
            lastEvent = busy ? world.now() : lastEvent;
            Violation.unless(
                    lastEvent.isBefore(giveUp),
                    "P8",
                    () -> "events are still being written an hour after the faults stopped");
            world.pass(busy ? 500 : 5000);
        }
        clusterPromises.checkSafety();
        clusterPromises.checkRest();
        promises.checkRest();
    }

    private void round() {
        server.advanceSagas(Integer.MAX_VALUE);
        server.advanceOrders(Integer.MAX_VALUE);
        server.advanceViews(Integer.MAX_VALUE);
        users.evacuate();
        users.salvageUnconfirmed();
        users.settleDisputes();
        users.makeRoom();
        network.nodes.forEach(network::call);
        server.advanceViews(Integer.MAX_VALUE);
        network.runClusterSagas();
        network.planBackups();
        network.nodes.forEach(network::reportInventory);
        server.plan().forEach(network::post);
        while (!network.isEmpty()) {
            network.deliverOne(0);
            network.deliverDelayed();
            promises.checkSafety();
        }
        network.nodes.forEach(node -> node.attachments.values().forEach(ModelAttachment::drainIfAnnounced));
        if (network.operated) {
            server.advanceViews(Integer.MAX_VALUE);
            operators.tidy();
        }
        server.fireDeadlines(false);
        server.markSilentNodes();
        promises.checkSafety();
    }
}
