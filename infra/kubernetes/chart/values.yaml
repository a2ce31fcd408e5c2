# The version that the preflight is asked about, and the images' tag. Default: the chart's appVersion.
version: ""

images:
  control: holdfast
  node: holdfast-node
  # Overrides the tag of both.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []
  provisioner: registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
  attacher: registry.k8s.io/sig-storage/csi-attacher:v4.12.0
  resizer: registry.k8s.io/sig-storage/csi-resizer:v2.2.1
  snapshotter: registry.k8s.io/sig-storage/csi-snapshotter:v8.6.0
  registrar: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0
  livenessProbe: registry.k8s.io/sig-storage/livenessprobe:v2.17.0

# Both are required, and neither may keep its data on a Holdfast volume.
database:
  # jdbc:postgresql://HOST:PORT/DATABASE
  url: ""
  user: holdfast
  # A Secret with the key "password".
  passwordSecret: ""
kafka:
  # HOST:PORT, or several separated by commas.
  bootstrap: ""
  # For TLS and SASL: a Secret with the key "kafka.properties". All its keys are files in /etc/holdfast.
  configSecret: ""

# A Secret with the key "token". Default: the chart makes holdfast-admin, and keeps it.
adminTokenSecret: ""

tls:
  # required: only HTTPS, on port 7443. disabled: only plain HTTP, on 7480. optional: both, while pods move to HTTPS.
  # auto: required for a new installation, and otherwise what the installation has.
  mode: auto
  # A Secret with tls.crt and tls.key for holdfast.NAMESPACE.svc, and ca.crt. Default: the chart makes holdfast-tls, and keeps it.
  secret: ""

server:
  # With 2 or more, each on a node of its own, the others carry on within seconds when one fails.
  replicas: 1
  # text or json.
  logFormat: text
  # An OpenTelemetry collector for traces, such as http://collector.monitoring.svc:4318. Default: none are sent.
  otlpEndpoint: ""
  resources:
    requests: {cpu: 250m, memory: 768Mi}
  nodeSelector: {}
  tolerations: []

controller:
  # How long a Node has to stay deleted before it is removed from Holdfast.
  removeAfterSeconds: 120
  resources:
    requests: {cpu: 50m, memory: 192Mi}
  nodeSelector: {}
  tolerations: []

node:
  # The agent keeps its state in node/ below this.
  directory: /var/lib/holdfast
  kubeletDirectory: /var/lib/kubelet
  # On the node's own address. Allow the next port too. NBD is encrypted once the agents use HTTPS.
  nbdPort: 7483
  # A node that stops matching loses its storage pod at once. Drain it first.
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  agentResources:
    requests: {cpu: 50m, memory: 128Mi}
  pluginResources:
    requests: {cpu: 10m, memory: 160Mi}
  # Give it no memory limit: reaching one would end the I/O of every volume on the node.
  storageResources:
    requests: {cpu: 250m, memory: 256Mi}

# One DaemonSet of agents each. Together they have to cover every node of node.nodeSelector exactly once.
agents:
  - name: default
    nodeSelector: {}
    # What a StorageClass's nodeSelector and diskSelector can ask for. A tag speaks for all of a node's disks.
    tags: []
    # Directories below node.directory, each as PATH or PATH:CAPACITY. Default: one inside node/.
    disks: []
    # ZFS pools for local volumes, each as POOL[/DATASET][:CAPACITY]. The hosts need OpenZFS.
    zfsPools: []

storageClass:
  create: true
  name: holdfast
  default: false
  reclaimPolicy: Delete
  # With Immediate, a claim is bound before any pod uses it.
  volumeBindingMode: Immediate
  mountOptions: []
  parameters:
    numberOfReplicas: "3"
    fsType: ext4

# A VolumeSnapshotClass. The cluster needs Kubernetes's snapshot CRDs and snapshot controller first.
snapshotClass:
  create: false
  name: holdfast
  default: false
  # With Retain, a snapshot outlives its VolumeSnapshot, and keeps its volume until it is deleted by hand.
  deletionPolicy: Delete

# A VolumeSnapshotClass whose snapshots are backups. It needs the same as snapshotClass, and a backup target.
backupClass:
  create: false
  name: holdfast-backup
  # As 'holdfast backup-target list' names it. Default: the only one.
  target: ""
  # With Delete, deleting a VolumeSnapshot or its namespace deletes the backup.
  deletionPolicy: Retain

preflight:
  # Volumes that need not be healthy for an upgrade.
  except: []
