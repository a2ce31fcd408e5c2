package dev.holdfast.agent.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class PacemakerTest {
    @Test
    void remoteNodesHaveNoSeatAndAreNotListedButOneThatOnlyTheControllerRemembersIs() throws IOException {
        Pacemaker.Nodes nodes = Pacemaker.parse("""
                <xpath-query>
                  <node id="1" uname="a"/>
                  <node id="2" uname="b" type="member"/>
                  <node id="17" uname="17" type="remote"/>
                  <node_state id="1" uname="a" crmd="online" join="member"/>
                  <node_state id="2" uname="b" crmd="offline" join="down"/>
                </xpath-query>
                """, "1 a member\n3 c lost\n0 guest\n");

        assertThat(nodes.names()).isEqualTo(Map.of("1", "a", "2", "b", "3", "c"));
        assertThat(nodes.joined()).containsExactly("1");
    }
}
