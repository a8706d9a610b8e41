//! Loopback is open to every user of a machine. On Linux, the socket table tells whose a
//! connection is, so the others can be kept out without any token.

use std::net::SocketAddr;

const LISTENING: &str = "0A";
const ESTABLISHED: &str = "01";

/// Whether a connection to `port` on loopback comes from someone but this user or root.
/// It is false wherever the system does not tell.
pub fn is_foreign(port: u16, peer: SocketAddr) -> bool {
    let tables =
        ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().filter(|_| cfg!(target_os = "linux"));
    let table: String = tables.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    is_foreign_in(&table, port, peer.port())
}

fn is_foreign_in(table: &str, port: u16, peer: u16) -> bool {
    let owners = |local: u16, remote: u16, wanted: &str| {
        let ports = [local, remote].map(|port| format!(":{port:04X}"));
        let rows = table.lines().map(|line| Vec::from_iter(line.split_whitespace().take(8)));
        let owner = |row: Vec<_>| match row[..] {
            [_, from, to, state, .., user] if row.len() == 8 && state == wanted => {
                (str::ends_with(from, &ports[0]) && str::ends_with(to, &ports[1])).then_some(user)
            }
            _ => None,
        };
        Vec::from_iter(rows.filter_map(owner))
    };
    let (servers, clients) = (owners(port, 0, LISTENING), owners(peer, port, ESTABLISHED));
    // A second listener on that port, at another address, could be anybody's.
    let is_own = |user: &&str| *user == "0" || servers.iter().all(|server| server == user);
    !servers.is_empty() && (clients.is_empty() || !clients.iter().all(is_own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_user_and_root_get_in() {
        let table = "\
  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:0050 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 1
   1: 0100007F:0001 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1000        0 2
   2: 0100007F:0002 0100007F:0050 01 00000000:00000000 00:00000000 00000000     0        0 3
   3: 0100007F:0003 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1001        0 4
   4: 0100007F:0004 0100007F:0050 06 00000000:00000000 00:00000000 00000000     0        0 0
";
        assert_eq!(
            [1, 2, 3, 4].map(|peer| is_foreign_in(table, 80, peer)),
            [false, false, true, true]
        );
        assert!(!is_foreign_in("", 80, 3));
    }
}
