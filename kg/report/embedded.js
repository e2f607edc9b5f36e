// The report has all its data in the page.

addLearned(JSON.parse(document.getElementById("learned").textContent));
listVideos([...document.querySelectorAll("script.video")].map((block) => (
  addVideo({ ...JSON.parse(block.textContent), block: block.nextElementSibling }))));
for (const graphlet of videos.flatMap((video) => video.graphlets)) graphlet.cluster.members.push(graphlet);
show();
